// Installs the programs that several test commands need. Two installs cannot overlap, so run this before starting those
// commands together. It needs no package, so it can run while those are being installed.
import { debianChromium, findPgBouncer, findPostgres } from "./launcher/programs.js";

debianChromium();
findPgBouncer();
findPostgres();
