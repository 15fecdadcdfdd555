import { Column, Entity, PrimaryColumn } from 'typeorm';

/** One version of a tenant's workflow. Its definition never changes. */
@Entity('workflows')
export class WorkflowEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') name!: string;
  @PrimaryColumn('integer') version!: number;
  /** The version that new runs get. A deleted workflow has none. */
  @Column('boolean') current!: boolean;
  /** JSON, as text so that it comes back in the order it was written. */
  @Column('text') definition!: string;
  @Column('text', { name: 'saved_by' }) savedBy!: string;
  @Column('timestamptz', { name: 'saved_at' }) savedAt!: Date;
}
