import { createContext, use, useState } from "react";
import { ROWS_AT_ONCE } from "../../ui/first-rows.tsx";

/** The bindings that the fields inside may use, such as `invoice.total`. It is undefined where values are literal. */
export const Bindings = createContext<string[] | undefined>(undefined);

/** A menu of the available bindings. It also offers the field's own `name` as a new input of the script. */
export function BindingPicker({ name, onPick }: { name: string; onPick: (binding: string) => void }) {
  const known = use(Bindings);
  const [isInUse, setInUse] = useState(false);
  if (!known) return null;
  // Every field has a menu of all earlier outputs, so a long menu is drawn only once the person turns to it.
  const listed = isInUse || known.length <= ROWS_AT_ONCE ? known : [];
  const paths = new Set([...(/^[a-z_][\w$]*$/.test(name) ? [`input.${name}`] : []), ...listed]);
  return (
    <select
      aria-label={`Bind ${name}`}
      className="control w-24 shrink-0 text-muted"
      value=""
      onPointerDown={() => setInUse(true)}
      onFocus={() => setInUse(true)}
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
