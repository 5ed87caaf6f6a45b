import { z } from "zod";

export const breakSchema = z.object({
  path: z.string().describe("Such as lines[].amount. Empty for the response itself."),
  kind: z.enum(["missing", "retyped"]),
  expected: z.array(z.string()),
  observed: z.array(z.string()),
  since: z.number(),
  like: z.string().optional().describe("A like field that is there instead"),
  proposal: z.enum(["optional", "nullable"]).optional().describe("Made when the break keeps coming and going"),
  accepted: z.boolean().optional().describe("A person has said that it changed for good"),
});

/** An established field that a successful response lacked, or had with another type. It is kept with its operation. */
export type Break = z.infer<typeof breakSchema> & { sealedInput: string };

export const openBreaks = ({ breaks }: { breaks: Break[] }): Break[] => breaks.filter(({ accepted }) => !accepted);
