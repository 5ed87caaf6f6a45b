export const TIMEOUT_SECONDS = 180;
export const RESULTS = 10;

/** The pixels of all the results of one write: ten images of OpenAI's largest size. */
export const RESULT_PIXELS = RESULTS * 3840 * 2160;
/** Holds that many pixels with no compression, at four bytes each and in base64, which is 422 MB. */
export const RESPONSE_MB = 450;

/** The first three are OpenAI's. The total is ours, because a waiting write stores its files. */
export const SOURCES = { count: 16, eachMb: 50, maskMb: 4, totalMb: 100 };
