export const MESSAGES = { usual: 20, most: 100 };
export const PARALLEL_LOOKS = 5;
export const RECIPIENTS = 100;
export const SUBJECT_LENGTH = 900;
export const BODY_LENGTH = 500_000;
export const ATTACHMENTS = { count: 20, mb: 25 };
/** How far Google's clock may be behind ours. */
export const CLOCK_SKEW_SECONDS = 300;

export const QUERY_LENGTH = 20_000;
export const REPORT_ROWS = { usual: 200, most: 10_000 };
export const DESCRIBED_ACCOUNTS = 50;
