import { Injectable } from '@nestjs/common';
import type { SkillOptions } from '#agent';
import { Classifier } from '#routing';
import type { SkillMatcher } from '#runtime';

/** Lets an agent pick among its own skills with the router's classifier. */
@Injectable()
export class ClassifierMatcher implements SkillMatcher {
  private readonly classifiers = new Map<string, Classifier>();

  match(agent: string, skills: readonly SkillOptions[], text: string): string | undefined {
    const classifier =
      this.classifiers.get(agent) ??
      new Classifier(
        skills.map(({ id, name = id, description, tags = [], examples = [] }) => ({
          agent,
          skill: id,
          name,
          description,
          tags,
          examples,
        })),
      );
    this.classifiers.set(agent, classifier);
    return classifier.rank(text)[0]?.skill.skill;
  }
}
