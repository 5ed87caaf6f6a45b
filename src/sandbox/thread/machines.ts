// The machines of one thread. Making a machine costs as much as ten short runs. So once the thread has a few, it takes
// one from a waiting run that is quick to replay, and that run holds nothing but its journal until its answer arrives.

import type { Image } from "./image.ts";
import { createMachine, type Machine } from "./machine.ts";

const WARM_MACHINES = 16;

export type Machines = ReturnType<typeof createMachines>;

export function createMachines(image: Image) {
  const spare: Machine[] = [];
  /** The machines that were given back, and still hold their last program. */
  const used: Machine[] = [];
  let inUse = 0;
  /** For each run that can do without its machines, the function that releases them. The longest wait is first. */
  const reclaimable = new Set<() => void>();

  function resetUsed() {
    for (const machine of used.splice(0)) if (spare.length < WARM_MACHINES && machine.reset()) spare.push(machine);
  }

  return {
    reclaimable,
    /** Call this once the thread has sent its reports, so that no run waits for its own machine to be reset. */
    resetUsed,
    take(): Machine | Promise<Machine> {
      resetUsed();
      for (const release of reclaimable) {
        if (spare.length > 0 || inUse < WARM_MACHINES) break;
        release();
        resetUsed();
      }
      inUse++;
      return spare.pop() ?? createMachine(image);
    },
    giveBack(machine: Machine) {
      inUse--;
      used.push(machine);
    },
  };
}
