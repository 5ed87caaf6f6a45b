import { images } from "../images/images.ts";

export const gmail = { ...images, isAt: () => false };
