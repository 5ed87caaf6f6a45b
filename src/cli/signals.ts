/** Stops in order on the first signal. Later ones are ignored: Ctrl-C arrives from the terminal and again from the launcher. */
export function stopOnSignal(stop: () => Promise<void>): void {
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  void signalled.then(stop).then(() => process.exit(0));
}
