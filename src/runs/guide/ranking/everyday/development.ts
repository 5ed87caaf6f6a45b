/** The everyday words of software development. README.md explains the notation. */
export const DEVELOPMENT = `
repository, repo ~ project
codebase, project > repository, repo
bug, bug report, defect, feature request, backlog > issue, ticket, bug
report a bug, report an issue, report a problem > issue, ticket
pull request, pr, prs, merge request, mr > pull request, pull, merge request
review, reviewer, code review
lgtm, request changes > review
ask > request
squash, rebase, land > merge, rebase, squash
main, master, trunk > branch
commit, changeset ~ sha, revision
git log > commit
diff, patch ~ compare, changed
touch, touched, modified > changed, diff
readme, changelog, source file, config file, dockerfile, license file > file, content ~ raw, readme
source, source code, code ~ content, repository
zip, tarball, tar, gzip > archive, zipball, tarball
release, ship, shipped ~ version, tag, deploy
release notes > release
binary, artifact, asset, installer > asset, attachment, artifact ~ file, package
package, library, registry ~ artifact
ci, build, pipeline, checks, tests pass, green > status, build, workflow, pipeline, check ~ run, job
pass, passed, passing > status ~ success
workflow, pipeline, job ~ action, run
trigger, kick off, dispatch, launch ~ run, start
rerun, re run, run again ~ retry
cron, scheduled job, background job ~ task
deploy, deployment, roll out, rollout ~ release
webhook, hook, callback ~ endpoint, subscription
protect, protection, protected
force push, direct push, lock down, require review, require approval, prevent, restrict > protection, restriction ~ rule
collaborator, contributor, maintainer ~ member
write access, read access, push access > collaborator, permission
import, migrate, migration
mirror, sync, synchronize, synchronise ~ refresh
up to date, catch up, behind > update, sync, merge
token, api key, access token, pat, credential ~ key, secret
ssh, ssh key, deploy key > key, public key
gpg, pgp, signing key
password, passphrase ~ credential, login
login, sign in, log in ~ session, auth
auth, authentication, authenticated
2fa, mfa, two factor
app, application ~ integration
environment variable, env var, env ~ variable, secret
secret ~ variable, key
https, ssl, tls, certificate, cert
dns, cname, mx, nameserver > dns ~ record, domain
domain, hostname ~ dns
site, website
log, logs ~ event, history
error, exception, crash ~ failure
database, db ~ table
row, record, entry
column, field, property, attribute
instance, server, machine, vm, host ~ node
container, pod
scale, replica
snippet, gist, paste
stargazer, star
language, programming language
history + file, history + branch, changed + recently, changes + branch, pushed > commit
branch off > branch
back up, backup > mirror, backup ~ archive, export
own copy, copy + repo, copy + repository > fork
comment + pull request, comment + pr > issue comment, review
approve + pull request, approve + pr, reject + pr, sign off + pr > review
waiting for review, awaiting review, need review, need my review > pull request, review requested
bring + main, update + main, latest + main + into, out of date > update, merge base
file + folder, file + directory, what + folder, file + contents > content, tree
starter, scaffold > template, generate
new version, ship + version, publish + version, latest version, newest version > release
propose + merge, propose + merging, propose + change, submit + changes, send + changes, branch + for review, branch + into > pull request
pair of eyes, look over, take a look > review request, review
push + directly, push + straight, nobody + push, only + push, only + merge > protection
can + push, allowed + push, can + write, what + access, access level > permission
when + push, when + pushed, on push, on every push, when + opened, when + merged > webhook, hook
server + access + ssh, server + clone, read only + key, ci + key, server + key > deploy key, repository key, repo key
wrote, authored, committed, blame > commit, author
label, labelled, tagged > label
triage > label, issue
roadmap, epic > milestone
read only + repo, read only + repository > archived
test result, tests + failed, tests + passed, build + result, build + broken, ci + result > status ~ check
let + push, allow + push, let + contribute, let + commit, add + to the repo, invite + repo, invite + repository > collaborator
been merged, were merged, got merged, recently merged > pull request
submit + branch, send + branch, open + for review > pull request
`;
