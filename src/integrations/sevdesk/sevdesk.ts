import { images } from "../images/images.ts";

export const sevdesk = { ...images, isAt: () => false };
