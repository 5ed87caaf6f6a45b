// Fetches a description and the files that it refers to. The credential is sent only to a URL given by the admin, or by
// a file that the system itself served. No fetched file can lead to a local file.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { megabytes } from "../../platform/limits.ts";
import type { Redactor } from "../../platform/redaction.ts";
import { tooLarge } from "../../platform/streams.ts";
import { type RawFile, type SourceFile, toSourceFile } from "./description/files.ts";
import { invalidDescription, looksLikeMarkup } from "./description/parse.ts";
import { diagnose } from "./diagnosis.ts";
import { descriptionBehind } from "./docs-page.ts";
import { exchange, type Reach } from "./exchange.ts";
import { textOf } from "./response.ts";

/** Decompresses the bytes if they are gzipped, as a description may be. Returns other bytes unchanged. */
export async function unpacked(bytes: Buffer, limitMb: number): Promise<Buffer> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: Math.floor(megabytes(limitMb)) }).catch((error) => {
    throw error instanceof RangeError
      ? tooLarge("The description", limitMb)
      : invalidDescription("The .gz file is damaged.");
  });
}

const SLICE_BYTES = 44 * 1024;
/** Slices overlap by twice the length of the longest secret, which allows for escaping. */
const OVERLAP_BYTES = 16 * 1024;

/**
 * Redacts a description, into which a system may have written the caller's key. Searching in slices avoids copying the
 * whole body in the usual case, where there is nothing to redact.
 */
function redactedBody(response: OutboundResponse, redact: Redactor): Buffer {
  const { body, headers } = response;
  let plain =
    !getBOMEncoding(body)?.startsWith("utf-16") && !/charset\s*=\s*(?!"?utf-8)/i.test(String(headers["content-type"]));
  for (let start = 0; plain && start < body.length; start += SLICE_BYTES) {
    const slice = body.toString("utf8", start, start + SLICE_BYTES + OVERLAP_BYTES);
    plain = redact.text(slice) === slice;
  }
  return plain ? body : Buffer.from(redact.text(textOf(response)));
}

/** Creates the functions that fetch the files of one description, and tracks where each file came from. */
export function descriptionFetcher(reach: Reach) {
  const { redact, limits } = reach;
  const served = new Set<string>();
  /** Origins that timed out for one file, so that the next file does not wait again. */
  const timedOut = new Map<string, CountersignError>();
  let anyForeign = false;

  async function fetchRaw(url: string, referrer?: string): Promise<RawFile> {
    const { protocol, origin = "", username } = URL.parse(url) ?? {};
    if ((protocol !== "http:" && protocol !== "https:") || username)
      throw invalidDescription("Only web addresses are read.");
    const earlier = timedOut.get(origin);
    if (earlier) throw earlier;
    const trusted = referrer === undefined || served.has(referrer);
    const request = { method: "GET", url, headers: { accept: "application/json, application/yaml, */*;q=0.5" } };
    const options = { writes: false, limitMb: limits.descriptionMb };
    const result = await exchange(request, trusted ? reach : { ...reach, credential: null }, options);
    if (result.ended !== "answered") {
      const error = new CountersignError(result.error.code, redact.text(result.error.message), result.error.data);
      if (error.data.cause === "timeout") timedOut.set(origin, error);
      throw error;
    }
    const { status, body } = result.response;
    if (status !== 200) {
      const remedy =
        status === 404 || result.leftOrigin || !trusted
          ? `It answered ${status}. Check the URL, or upload the file.`
          : diagnose(status, null).message;
      throw new CountersignError("upstream_failed", `No description came from ${redact.text(url)}. ${remedy}`, {
        status,
      });
    }
    const location = redact.text(result.url.href.replace(/#.*/s, ""));
    if (trusted && !result.leftOrigin) served.add(location);
    else anyForeign = true;
    return {
      bytes: redactedBody({ ...result.response, body: await unpacked(body, limits.descriptionMb) }, redact),
      location,
    };
  }

  const fetchFile = async (url: string, referrer: string) => toSourceFile(await fetchRaw(url, referrer));

  return {
    fetchFile,
    /**
     * Fetches the description at a URL. If the URL is a documentation page, fetches the description that it displays.
     */
    async fetchRoot(url: string): Promise<SourceFile | RawFile> {
      const file = await fetchRaw(url);
      if (!looksLikeMarkup(toSourceFile({ ...file, bytes: file.bytes.subarray(0, 1000) }).text)) return file;
      const behind = await descriptionBehind(toSourceFile(file), fetchFile);
      if (behind) return behind;
      throw invalidDescription(
        "This is a web page that links to no API description. Give the URL of the JSON or YAML file itself.",
      );
    },
    /** Whether the system itself served every file so far. */
    allServed: () => !anyForeign,
  };
}
