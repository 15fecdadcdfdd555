import { Column, Entity, PrimaryColumn } from 'typeorm';

/** JSON, and the root key's signature of it. */
export interface Certificate {
  statement: string;
  signature: string;
}

@Entity('enrolments')
export class EnrolmentEntity implements Certificate {
  @PrimaryColumn('text') name!: string;
  /** The app's public keys and its grant. */
  @Column('text') statement!: string;
  @Column('text') signature!: string;
  /** From configuration rather than the API, and so replaced when the configuration changes. */
  @Column('boolean') declared!: boolean;
  @Column('timestamptz', { name: 'updated_at', default: () => 'now()' }) updatedAt!: Date;
  @Column('timestamptz', { name: 'revoked_at', nullable: true }) revokedAt!: Date | null;
}

/** A key with which the token endpoint signs. */
@Entity('signing_keys')
export class SigningKeyEntity implements Certificate {
  @PrimaryColumn('text') id!: string;
  /** The public half. */
  @Column('text') statement!: string;
  @Column('text') signature!: string;
  /** The private half, encrypted under the root key. */
  @Column('text', { name: 'sealed' }) encrypted!: string;
  @Column('timestamptz', { name: 'created_at', default: () => 'now()' }) createdAt!: Date;
  /** When it stops being trusted. Null for the one key that signs. */
  @Column('timestamptz', { name: 'expires_at', nullable: true }) expiresAt!: Date | null;
}

/** An OAuth client of the built-in issuer. */
@Entity('clients')
export class ClientEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('text') tenant!: string;
  @Column('text', { array: true }) scopes!: string[];
  @Column('text', { name: 'secret_hash' }) secretHash!: string;
  @Column('timestamptz', { name: 'created_at', default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { name: 'revoked_at', nullable: true }) revokedAt!: Date | null;
}
