import { z } from "zod";

export const roleSchema = z.enum(["admin", "writer", "approver", "auditor", "reader"]);
export type Role = z.infer<typeof roleSchema>;

/** What each role may do. Every check of a role goes through this table. */
const rolesByAbility = {
  /** See the AGENTS.md and the names of agents. */
  browse: ["admin", "writer", "approver", "auditor", "reader"],
  /** See connections, operations and what agents hold. */
  inspect: ["admin", "writer", "auditor"],
  call: ["admin", "writer"],
  decide: ["admin", "writer", "approver"],
  audit: ["admin", "auditor"],
  configure: ["admin"],
} satisfies Record<string, Role[]>;

export type Ability = keyof typeof rolesByAbility;

export const rolesThatMay = (ability: Ability): Role[] => rolesByAbility[ability];

/** Whether a role has an ability. A missing role has none. */
export const may = (role: Role | null | undefined, ability: Ability): boolean =>
  rolesThatMay(ability).some((allowed) => allowed === role);

export const abilitiesOf = (role: Role): string[] =>
  Object.entries<Role[]>(rolesByAbility).flatMap(([ability, roles]) => (roles.includes(role) ? [ability] : []));
