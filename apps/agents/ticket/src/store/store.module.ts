import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import pg from 'pg';
import { migrate, poolConfig, Settings } from 'rookery';
import { DataSource } from 'typeorm';
import { Booking } from './booking.entity.js';
import { BookingRepository } from './booking.repository.js';
import { CreateTicketTables1798848100000 } from './create-tables.migration.js';
import { Train } from './train.entity.js';

/** The agent's own tables, in a schema and a pool of its own. */
@Module({
  imports: [
    TypeOrmModule.forRootAsync({
      inject: [Settings],
      useFactory: (settings: Settings) => ({
        type: 'postgres',
        driver: pg,
        extra: poolConfig(settings),
        schema: 'ticket',
        entities: [Train, Booking],
        migrations: [CreateTicketTables1798848100000],
        installExtensions: false,
        poolSize: 3,
      }),
      // TypeORM's own `migrationsRun` takes no lock, so replicas that start together would collide.
      async dataSourceFactory(options) {
        const dataSource = await new DataSource(options!).initialize();
        await migrate(dataSource);
        return dataSource;
      },
    }),
  ],
  providers: [BookingRepository],
  exports: [BookingRepository],
})
export class StoreModule {}
