const MAX_NAME_LENGTH = 120;

function camelCase(text: string): string {
  const words =
    text
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .match(/[A-Za-z0-9]+/g) ?? [];
  const name = words
    .map((word) => (word === word.toUpperCase() ? word.toLowerCase() : word))
    .map((word, index) => (index === 0 ? word.charAt(0).toLowerCase() : word.charAt(0).toUpperCase()) + word.slice(1))
    .join("");
  return name.replace(/^\d/, "_$&").slice(0, MAX_NAME_LENGTH);
}

/**
 * Returns the `operationId` if it is an identifier, else its camelCase form, else a name made from the method and path.
 */
export function operationName(operationId: string, method: string, path: string): string {
  if (/^[A-Za-z_$][\w$]*$/.test(operationId)) return operationId;
  return camelCase(operationId) || camelCase(`${method} ${path.replaceAll("{", " by ")}`);
}
