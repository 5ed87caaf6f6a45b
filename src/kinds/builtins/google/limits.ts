export const MESSAGES = { usual: 20, most: 100 };
export const PARALLEL_LOOKS = 5;
export const RECIPIENTS = 100;
export const SUBJECT_LENGTH = 900;
export const BODY_LENGTH = 500_000;
export const ATTACHMENTS = { count: 20, mb: 25 };
/** The largest encoded mail that Gmail's upload route takes. */
export const UPLOAD_MB = 35;
export const UPLOAD_SECONDS = 120;
/** A larger mail is uploaded. In base64 it would come near 1 MB, the lowest limit reported of the JSON route. */
export const JSON_MAIL_BYTES = 700_000;
/** The largest answer that holds a mail's content. Gmail receives mail of 50 MB, and base64 adds a third. */
export const CONTENT_MB = 100;
/** Gmail counts its quota by the minute, so after this long the quota is whole again. */
export const QUOTA_SECONDS = 60;
export const CACHED_SUMMARIES = { count: 1000, seconds: 300 };
/** How far Google's clock may be behind ours. */
export const CLOCK_SKEW_SECONDS = 300;

export const QUERY_LENGTH = 20_000;
export const REPORT_ROWS = { usual: 200, most: 10_000 };
export const DESCRIBED_ACCOUNTS = 50;
