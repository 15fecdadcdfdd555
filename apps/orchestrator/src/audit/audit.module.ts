import { Module } from '@nestjs/common';
import { AuditRepository, SealRepository } from '#persistence';
import { AuditController } from './audit.controller.js';
import { AuditService } from './audit.service.js';

@Module({ controllers: [AuditController], providers: [AuditService, AuditRepository, SealRepository] })
export class AuditModule {}
