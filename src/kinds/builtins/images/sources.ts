// Checks the files of an edit by their content, so that nobody is asked to approve what OpenAI would refuse.

import { CountersignError, invalidField } from "../../../platform/errors.ts";
import { megabytes } from "../../../platform/limits.ts";
import { typeOfContent } from "../../files/names.ts";
import type { FileInput, OpenedFile } from "../files.ts";
import type { Planning } from "../method.ts";
import { SOURCES } from "./limits.ts";

const IMAGE = { types: ["image/png", "image/jpeg", "image/webp"], named: "a PNG, JPEG or WebP", mb: SOURCES.eachMb };
const MASK = { types: ["image/png"], named: "a PNG", mb: SOURCES.maskMb };

function checked(path: string, file: OpenedFile, { types, named, mb }: typeof IMAGE): OpenedFile {
  const type = typeOfContent(file.bytes);
  if (!type || !types.includes(type))
    throw invalidField(path, `must be ${named} image, and its content is ${type ?? "none of these"}`);
  if (file.bytes.length >= megabytes(mb)) throw invalidField(path, `must be smaller than ${mb} MB`);
  return file;
}

/** Opens the images to edit and the mask, and returns them by the name of their form field. */
export async function openSources(images: FileInput[], mask: FileInput | undefined, { openFile }: Planning<unknown>) {
  let total = 0;
  const opened = await Array.fromAsync(images, async (image, index) => {
    const file = checked(`images.${index}`, await openFile(image), IMAGE);
    total += file.bytes.length;
    if (total > megabytes(SOURCES.totalMb))
      throw new CountersignError("limit_exceeded", `The images to edit may total ${SOURCES.totalMb} MB. Give fewer.`);
    return file;
  });
  return {
    [opened.length === 1 ? "image" : "image[]"]: opened,
    mask: mask ? [checked("mask", await openFile(mask), MASK)] : [],
  };
}
