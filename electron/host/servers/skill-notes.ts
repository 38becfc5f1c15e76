import type { SkillFault, SkillNotes } from '#shared/skills.ts';

/** What opening a server's skills has shown. A file's failure outlasts a restart, so that it is verified again. */
export class OpenedSkills {
  private readonly mismatches = new Map<string, Map<string, SkillFault>>();
  private readonly notes = new Map<string, { revision: number | undefined; notes: SkillNotes }>();

  constructor(
    /** Of the list of skills. */
    private readonly revision: () => number | undefined,
    private readonly changed: () => void,
  ) {}

  get keys(): string[] {
    return [...this.notes.keys()];
  }

  /** Of the skills as they are listed now. */
  get current(): SkillNotes[] {
    return [...this.notes.values()].flatMap(({ revision, notes }) => (revision === this.revision() ? notes : []));
  }

  of(key: string) {
    const mismatches = this.mismatches.get(key) ?? new Map<string, SkillFault>();
    this.mismatches.set(key, mismatches);
    const revision = this.revision();
    return {
      /** By file. */
      mismatches,
      update: (found: string[], faults: SkillFault[]) => {
        this.notes.set(key, { revision, notes: { key, found, faults } });
        this.changed();
      },
    };
  }
}
