/** The everyday words of office work. README.md explains the notation. */
export const OFFICE = `
customer, client ~ account, payer
customer, client, supplier, vendor > contact
buyer, shopper, payer, debtor, patient, tenant, subscriber, prospect, lead > customer, contact ~ account, client
supplier, vendor, creditor ~ payee, merchant, purchase
contractor, freelancer, partner > contact, user, collaborator ~ supplier, member, account
user, member, person, people ~ account, collaborator, participant, contact
someone, somebody, anyone, everyone, everybody > user, member ~ person, participant, collaborator
colleague, coworker, teammate, employee, staff, hire, new hire, joiner, worker, developer, engineer, intern > user, member, employee ~ collaborator, person
who, whom > user, member ~ collaborator, participant
who am i, whoami, logged in, signed in, my profile, my account, myself > authenticated user, current user, auth, self ~ profile
attendee, participant, guest ~ member, user
admin, administrator ~ owner, role
organization, organisation, org, company ~ workspace, business, tenant, account
business, firm > organization, organisation, company ~ account
team, group ~ department
department, division, cost center, cost centre, region, business unit > category, tracking, department ~ group, team, class
workspace, space ~ organization, team, project
server, community ~ workspace
project, board ~ workspace, repository
task, todo, to do, action item ~ issue, item, ticket
subtask, checklist ~ task
ticket, issue ~ task, case, incident
case, incident, problem, complaint > issue, ticket
deadline, due date, due ~ date
overdue, late, past due > due, overdue ~ aged, status, unpaid
sprint, iteration > milestone, sprint ~ project
goal, objective, target, okr
label, tag ~ category, topic
category, categorize, categorise, classify, recategorize, reclassify ~ label, tag, type
priority, urgent, important > priority ~ label, flag
flag > label, tag, mark
comment, remark ~ note, reply, message
note, memo > note, comment ~ history, description, message
reply, respond, answer, response > reply, comment ~ message, thread
discussion, conversation, thread ~ comment, message, reply, channel
feedback > comment, review
message, post ~ chat, comment
announce, announcement, tell, say, said, ping, broadcast > message ~ post, chat, send, history
text, sms, mms > message, sms
dm, direct message, private message > message, conversation, im, dm
channel, room, chat ~ conversation
email, mail, e mail ~ message, send
send > email, message ~ post, deliver, submit, transfer
resend, remind, chase, nudge > send, email, reminder
inbox > notification, message, mail
notification, notify, alert ~ webhook, hook, trigger, subscription, reminder
notified, get told, be told > webhook, notification, subscription
unread, unseen ~ notification, new
reaction, react, emoji
thumbs up, thumbs down, upvote, like > reaction ~ like, vote
phone, telephone, mobile ~ number, call
ring, dial > call
voicemail > recording
transcript, transcription
meeting, appointment, event ~ calendar, conference
agenda, diary > calendar, event
availability, available, free ~ busy, balance
online, away, offline > presence, status
vacation, holiday, time off, absence, pto, out of office ~ status
schedule, scheduled ~ recurring, upcoming
upcoming, coming up, future, next ~ scheduled, preview
recurring, repeating, repeat, recurrence ~ scheduled, subscription, schedule
monthly, weekly, yearly, annual, quarterly, every month, each month, every week, every year > recurring, repeating, interval ~ month, schedule, period
latest, newest, most recent, recent ~ last, current
file, document, doc ~ attachment, content
attachment, attach ~ file, upload, asset
upload > attachment, file, upload ~ asset, import
scan, screenshot, photo, picture, image, logo > attachment, image, file, media ~ upload, photo
spreadsheet, csv, excel, xlsx > file ~ attachment, export, sheet
avatar, profile picture, profile photo ~ photo, image
folder, directory, dir ~ content, tree, path
download, print, printable, export > download, pdf, export ~ file, raw, archive, content
copy, duplicate, clone ~ fork
template, boilerplate ~ theme
branding, brand, theme ~ template, logo
link, url ~ permalink
share, shareable, shared ~ link, url, permission
web page, page ~ wiki, url
docs, documentation, handbook, knowledge base, article > wiki, page, document
history, audit, audit trail, activity, timeline ~ log, event, revision, change
who changed, who edited, who deleted, who modified, who approved, happened, changes made > history, audit, timeline, activity ~ event, revision
version, revision ~ release, history
setting, preference, configuration, config, option
detail, info, information, profile
permission, access, right, privilege ~ role, collaborator, member
access > collaborator, permission ~ user, member
invite, invitation ~ member, collaborator, user
onboard > account, user, member ~ invite
offboard, kick, expel > member, user, collaborator ~ membership
join, belong > member, membership, join
leave > leave ~ member, comment
assign, assignee, reassign, delegate, unassign ~ owner
hand over, hand off, handover > transfer, assignee, owner
move > transfer, move ~ parent, section
owner, ownership, own
rename, retitle > rename, name, title
close, closed, reopen, resolve, finish, finished, complete, completed > state, status, close, completed ~ closed
as done, is done, tick off, check off > completed, state, status, close
approve, approval, sign off, authorize, authorise ~ status, review, accept, confirm
accept, agree ~ approve, status
reject, decline, refuse, deny, turn down ~ status, fail
archive, deactivate, retire, discontinue, inactive, no longer > archived, active, status ~ disable
disable, suspend, turn off, switch off, freeze, lock ~ active, status, inactive, prohibit, block
enable, activate, turn on, switch on, reactivate, unfreeze ~ active, status
pause, snooze, on hold ~ suspend, status
resume, unpause, restart, continue
postpone, push back, delay, extend, reschedule > date, end, due ~ extend, schedule
cancel, call off, abort, terminate ~ void, revoke, stop
undo, reverse, revert, reversal, roll back, rollback ~ restore, cancel, void
stop, end > cancel, stop, end
restore, recover, undelete, bring back
find, search, look up, look for, lookup > search ~ query, find, filter
combine, merge, join, consolidate
convert, transform, turn into
verify, verification, validate, validation ~ confirm, check
private, public, visibility, hidden, hide ~ secret
block, ban, blacklist, blocklist, denylist ~ prohibit
allowlist, whitelist > allow
depend, dependency, dependent, blocked by, blocker, prerequisite, waiting on ~ block
follow, watch, subscribe, subscription ~ follower, watcher
watcher, subscriber, follower
favorite, favourite, bookmark, star ~ pin
hours, minutes, timesheet, time spent, worked > time, tracked time, time tracking ~ duration
timer, stopwatch, clock ~ time
report, statement ~ summary
summary, overview, total, snapshot, dashboard ~ report
stats, statistics, metrics, analytics, kpi ~ report, summary, usage
bulk, batch, multiple
at once, in one go, in one run > batch, bulk, multiple
address, location ~ shipping
form, survey ~ submission
sign, signature
limit, quota, cap, allowance
spam, abuse, swear, profanity > moderation, spam
my, mine > current, authenticated
choice, option, dropdown, picklist ~ enum, custom field
as fixed, as resolved, as solved, as finished, as complete, as closed > state, status, close, completed
working on, worked on, been doing, up to, lately > activity ~ event, history
what happened > event, activity ~ history
how far, progress > status, progress
key numbers, key figures, headline numbers, business health, management report > summary, report ~ executive
automatically, automatic, auto
reply + thread, reply + channel > message
add + channel, add + workspace, add + meeting > invite ~ member
give + access, grant + access, share + with, give + permission, give + rights, make + admin > collaborator, permission ~ member, team
notify + when, notified + when, alert + when, tell + when, whenever, send + events, notify + every, ping + when, call + when, post + when, events + url, events + server > webhook, hook ~ trigger
subscribe + events, listen + events, receive + events > webhook, hook
get updates, stay informed, keep me posted > subscription, follow, watch
leave + note, add + note, internal note > history, comment, note
status update, progress update, at risk, on track > status
contract, agreement, paperwork, letter, copy of, proof, supporting document > attachment, file ~ document
hand to, give + to someone, give + to somebody > assignee, assign ~ transfer
moved, relocated > address
full name, first name, last name, surname, nickname, display name > name ~ profile
job title, bio > profile
heads up, reminder, remind ~ notification
dismiss, mark + read, clear + notification, clear + inbox > read ~ mark
starting + new, just joined > user, member
left the company, leaver, former employee, departing > user, member
keyword, mention, matching, containing > search, query
subject, headline, title
description, body, summary text
colour, color
column, lane, swimlane, stage > section, column ~ status
mention, mentioned > notification, mention
mute, silence, stop + notifications > mute, subscription ~ notification, snooze
done by, finished by, due by, by friday, by monday, by tomorrow, by next week, by the end > due, deadline
progress > metric, progress
from + template, using + template > template, instantiate, generate
changed + mind, reinstate, reactivate > uncancel, resume, restore
hang up > call, status
our + vat number, our + tax number, our + address, our + company, our + business, our + name > organisation, organization, company ~ account
poll, vote
what s left, remaining, still to do > open, remaining
`;
