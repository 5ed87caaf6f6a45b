/** The route of one operation, under its organization. */
export const OPERATION = "/connections/{connection}/operations/{operation}";
