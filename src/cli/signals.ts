/**
 * Shuts down cleanly on the first signal. Later signals are ignored, because Ctrl-C arrives from both the terminal and
 * the launcher.
 */
export function stopOnSignal(stop: () => Promise<void>): void {
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  void signalled.then(stop).then(() => process.exit(0));
}
