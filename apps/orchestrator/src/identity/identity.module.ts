import { Module } from '@nestjs/common';
import { ClientRepository, EnrolmentRepository, ErasureRepository, SigningKeyRepository } from '#persistence';
import { SchedulesModule } from '../schedules/schedules.module.js';
import { ClientsController } from './clients.controller.js';
import { ClientsService } from './clients.service.js';
import { EnrolmentsController } from './enrolments.controller.js';
import { EnrolmentsService } from './enrolments.service.js';
import { ErasuresController } from './erasures.controller.js';
import { ErasuresService } from './erasures.service.js';
import { IssuerController } from './issuer.controller.js';
import { KeysController } from './keys.controller.js';
import { KeysService } from './keys.service.js';
import { RootKey } from './root-key.js';

@Module({
  imports: [SchedulesModule],
  controllers: [IssuerController, ClientsController, KeysController, EnrolmentsController, ErasuresController],
  providers: [
    RootKey,
    ClientRepository,
    ClientsService,
    SigningKeyRepository,
    KeysService,
    EnrolmentRepository,
    EnrolmentsService,
    ErasureRepository,
    ErasuresService,
  ],
})
export class IdentityModule {}
