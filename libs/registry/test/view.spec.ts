import { describe, expect, it } from 'vitest';
import type { Caller } from '#auth';
import type { AgentEntity } from '#persistence';
import { type ListedInstance, listingOf } from '../src/listing.js';
import type { SkillProfile } from '../src/profile.js';
import { TenantDirectory } from '../src/tenant-directory.js';
import { chooseVersion } from '../src/versions.js';

const caller: Caller = { tenant: 'default', issuer: 'test', subject: 'ada', scopes: ['a2a'], actors: [] };

function instance(version = '1.0.0', { healthy = true, ...skill }: Partial<SkillProfile> & { healthy?: boolean } = {}) {
  const answer = {
    id: 'answer',
    name: '',
    description: '',
    tags: [],
    examples: [],
    effects: 'none',
    scopes: [],
    ...skill,
  };
  const profile = { name: 'any', version, description: '', deduplicates: true, skills: [answer] };
  return { url: `http://replica/${version}`, healthy, digest: version, profile } as ListedInstance;
}

function agent(name: string, policy: Partial<AgentEntity> = {}, instances = [instance()]) {
  const unset = { timeoutMs: null, effects: null, fallbackFor: null, weights: null, examples: null };
  return listingOf({ tenant: '', name, app: name, enabled: true, scopes: [], ...unset, ...policy }, instances);
}

const failing = (code: string) => expect.objectContaining({ details: expect.objectContaining({ code }) });

describe('naming a skill', () => {
  it('takes a bare id only while one agent offers it', () => {
    expect(new TenantDirectory([agent('sales')]).resolve('answer', caller).agent).toBe('sales');
    const view = new TenantDirectory([agent('sales'), agent('tech')]);
    expect(() => view.resolve('answer', caller)).toThrow('Name one of sales/answer, tech/answer');
    expect(view.resolve('tech/answer', caller).agent).toBe('tech');
  });

  it('does not give a caller the other agent because it lacks the scope for one', () => {
    const view = new TenantDirectory([agent('sales'), agent('tech', { scopes: ['staff'] })]);
    expect(() => view.resolve('answer', caller)).toThrow(failing('ambiguous_skill'));
    expect(() => view.resolve('tech/answer', caller)).toThrow('tech/answer needs the scope staff');
  });

  it('finds an id that holds a slash', () => {
    const view = new TenantDirectory([agent('files', {}, [instance('1.0.0', { id: 'fs/read' })])]);
    expect(['fs/read', 'files/fs/read'].map((name) => view.resolve(name, caller).skill)).toEqual([
      'fs/read',
      'fs/read',
    ]);
  });

  it('refuses a new call to a disabled agent, but finds it for one under way', () => {
    const view = new TenantDirectory([agent('sales', { enabled: false })]);
    expect(() => view.resolve('answer', caller)).toThrow(failing('agent_disabled'));
    expect(view.locate('sales', '1.0.0', 'answer').agent).toBe('sales');
  });
});

describe('stand-ins', () => {
  it('wait behind the original, and are the only substitutes', () => {
    const view = new TenantDirectory([agent('backup', { fallbackFor: 'sales' }), agent('sales'), agent('tech')]);
    expect(view.routable.map((offer) => offer.agent.name)).toEqual(['sales', 'tech']);
    expect(view.standIns(view.resolve('sales/answer', caller), caller).map((peer) => peer.agent)).toEqual(['backup']);
  });

  it('take the place of a disabled original', () => {
    const view = new TenantDirectory([agent('backup', { fallbackFor: 'sales' }), agent('sales', { enabled: false })]);
    expect(view.resolve('answer', caller).agent).toBe('backup');
    expect(view.resolve('sales/answer', caller).agent).toBe('backup');
  });

  it('both stay routable when they back each other', () => {
    const view = new TenantDirectory([agent('east', { fallbackFor: 'west' }), agent('west', { fallbackFor: 'east' })]);
    expect(view.routable).toHaveLength(2);
  });

  it('leave out those that the caller may not use', () => {
    const view = new TenantDirectory([agent('backup', { fallbackFor: 'sales', scopes: ['staff'] }), agent('sales')]);
    expect(view.standIns(view.resolve('answer', caller), caller)).toEqual([]);
  });
});

describe('versions', () => {
  const versions = [instance('1.2'), instance('1.10.0'), instance('v2'), instance('3.0.0-rc.1')];
  const view = new TenantDirectory([agent('sales', {}, versions)]);

  it.each([
    [undefined, 'v2'],
    ['^1', '1.10.0'],
    ['~1.2.0', '1.2'],
    ['3.0.0-rc.1', '3.0.0-rc.1'],
  ])('resolves the range %s to %s', (range, version) => {
    expect(view.resolve('answer', caller, range).version).toBe(version);
  });

  it('says what there is when nothing is in range', () => {
    expect(() => view.resolve('answer', caller, '^4')).toThrow('It has v2, 1.10.0, 1.2, 3.0.0-rc.1');
  });

  it('falls back only to versions in range', () => {
    expect(view.standIns(view.resolve('answer', caller, '^1'), caller).map((peer) => peer.version)).toEqual(['1.2']);
  });

  it('shares calls by weight, and gives a dead canary none', () => {
    const weights = { '1.0.0': 9, '2.0.0': 1 };
    const canaryShare = (healthy: boolean) => {
      const offer = agent('sales', { weights }, [instance(), instance('2.0.0', { healthy })]).offers.get('answer')!;
      const draws = Array.from({ length: 100 }, (_, n) => chooseVersion(offer.versions, offer.weights, () => n / 100));
      return draws.filter((peer) => peer?.version === '2.0.0').length;
    };
    expect([canaryShare(true), canaryShare(false)]).toEqual([10, 0]);
  });

  it('reattaches through another version in range once the recorded one is gone', () => {
    expect(view.locate('sales', '0.9.0', 'answer').version).toBe('v2');
    expect(view.locate('sales', '1.0.0', 'answer', '^1').version).toBe('1.10.0');
  });

  it('promises only what every instance of a version does', () => {
    const mixed = [instance(), instance('1.0.0', { effects: 'unknown' }), instance('1.0.0', { effects: 'keyed' })];
    expect(new TenantDirectory([agent('sales', {}, mixed)]).resolve('answer', caller).effects).toBe('unknown');
  });
});
