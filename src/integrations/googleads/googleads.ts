import { images } from "../images/images.ts";

export const googleads = { ...images, isAt: () => false };
