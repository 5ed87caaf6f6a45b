// Installs the tests' browser ahead of them. It needs no package, so it can run while those are being installed.
import { debianChromium } from "./launcher/debian.js";

debianChromium();
