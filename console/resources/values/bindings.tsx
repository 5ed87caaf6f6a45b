import { createContext, use } from "react";

/** The bindings that the fields inside may use, such as `invoice.total`. It is undefined where values are literal. */
export const Bindings = createContext<string[] | undefined>(undefined);

/** A menu of the available bindings. It also offers the field's own `name` as a new input of the script. */
export function BindingPicker({ name, onPick }: { name: string; onPick: (binding: string) => void }) {
  const known = use(Bindings);
  if (!known) return null;
  const paths = new Set([...(/^[a-z_][\w$]*$/.test(name) ? [`input.${name}`] : []), ...known]);
  return (
    <select
      aria-label={`Bind ${name}`}
      className="control w-24 shrink-0 text-muted"
      value=""
      onChange={({ target }) => onPick(`{{${target.value}}}`)}
    >
      <option value="" disabled>
        Bind…
      </option>
      {[...Map.groupBy(paths, (path) => path.split(/[.[?]/)[0])].map(([root, group]) => (
        <optgroup key={root} label={root}>
          {group.map((path) => (
            <option key={path}>{path}</option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}
