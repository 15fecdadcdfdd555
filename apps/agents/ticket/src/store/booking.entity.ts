import { Column, Entity, JoinColumn, ManyToOne, PrimaryColumn, type Relation } from 'typeorm';
import { Train } from './train.entity.js';

@Entity('bookings')
export class Booking {
  @PrimaryColumn('text') id!: string;
  /** Of the step that made it, so that a rerun finds this booking instead of making another. */
  @Column('text', { name: 'idempotency_key' }) idempotencyKey!: string;
  @Column('text') tenant!: string;
  @Column('text') issuer!: string;
  @Column('text') subject!: string;
  @ManyToOne(() => Train, { eager: true, nullable: false }) @JoinColumn({ name: 'train' }) train!: Relation<Train>;
  @Column('date') date!: string;
  /** Counted from 1 through the whole train. */
  @Column('integer') seat!: number;
  @Column('integer') price!: number;
  @Column('boolean') canceled!: boolean;
}
