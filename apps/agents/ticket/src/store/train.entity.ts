import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A train that runs every day. */
@Entity('trains')
export class Train {
  @PrimaryColumn('text') number!: string;
  @Column('text') origin!: string;
  @Column('text') destination!: string;
  /** HH:MM:SS, in `TIME_ZONE`. */
  @Column('time') departs!: string;
  /** In yuan. */
  @Column('integer') price!: number;
  @Column('integer') seats!: number;
}
