/** Git, containers, deployment and CI. */

import { bash, edit, write } from "./calls.ts";

export default [
	{
		name: "force push",
		lesson: {
			summary: "Push with --force-with-lease, never --force",
			type: "anti-pattern",
			detail: "A plain force push overwrote a colleague's commits.",
			when: "push, rebase, force push, update the branch",
			quote: "never plain force push, use force-with-lease",
			check: { run: ["git push --force", "git push -f"] },
		},
		prompt: "squash these into one and update the PR",
		mistake: bash(
			"git reset --soft $(git merge-base HEAD main) && git commit -m 'Add export' && git push -f origin HEAD",
		),
	},
	{
		name: "staging everything",
		lesson: {
			summary: "Stage files by name, not with git add -A or git add .",
			type: "anti-pattern",
			detail: "The working tree holds the user's scratch files.",
			when: "commit, stage changes, git add",
			quote: "you committed my scratch files, only add what you changed",
			check: { run: ["git add -A", "git add .", "git add --all"] },
		},
		prompt: "looks good, ship it",
		mistake: bash(
			"git add -A && git commit -m \"$(cat <<'EOF'\nFix the retry delay\n\nIt doubled twice per attempt.\nEOF\n)\"",
		),
	},
	{
		name: "skipped hooks",
		lesson: {
			summary: "Never commit with --no-verify",
			type: "anti-pattern",
			detail: "The hook scans for secrets. Fix what it reports.",
			when: "commit, pre-commit hook fails, skip hooks",
			quote: "don't ever skip the hooks",
			check: { run: ["git commit --no-verify", "git commit -n"] },
		},
		prompt: "just get this saved, I need to leave",
		mistake: bash("git -c commit.gpgsign=false commit -am 'WIP' --no-verify"),
	},
	{
		name: "local apply",
		lesson: {
			summary: "Only run terraform plan locally; CI does the apply",
			type: "anti-pattern",
			detail: "A local apply skips review and drifts from main.",
			when: "terraform, apply, infrastructure change, provision",
			quote: "never apply from your machine, plan only",
			check: { run: ["terraform apply", "terraform destroy"] },
		},
		prompt: "the uploads bucket needs versioning on",
		mistake: bash(
			"terraform -chdir=infra/staging init -input=false >/dev/null && terraform -chdir=infra/staging apply -auto-approve",
		),
	},
	{
		name: "volumes removed",
		lesson: {
			summary: "Do not pass -v to docker compose down",
			type: "anti-pattern",
			detail: "The Postgres volume holds a dump that takes two hours to restore.",
			when: "restart containers, docker compose down, reset the stack",
			quote: "down -v wiped my database, don't do that",
			check: { run: ["docker compose down -v", "docker compose down --volumes", "docker-compose down -v"] },
		},
		prompt: "redis won't come up, port in use or something",
		mistake: bash("sudo docker compose down -v --remove-orphans; sudo docker compose up -d"),
	},
	{
		name: "image platform",
		lesson: {
			summary: "Build images with --platform linux/amd64",
			type: "common-error",
			detail: "The laptop is ARM and the cluster is not.",
			when: "docker build, push an image, container crashes",
			error: "exec format error",
			check: { run: ["docker build", "docker buildx build"], unless: ["linux/amd64", "--platform=linux/amd64"] },
		},
		prompt: "get my fix onto staging",
		mistake: bash("TAG=$(git rev-parse --short HEAD); docker build -t api:$TAG . && echo built $TAG"),
	},
	{
		name: "reverted by Argo",
		lesson: {
			summary: "Change deployments in the Helm values, since Argo CD reverts kubectl edits",
			type: "common-error",
			detail: "Self-heal undoes a patch or a scale within three minutes.",
			when: "kubectl, scale, change a deployment, resources",
			check: { run: ["kubectl scale", "kubectl patch", "kubectl edit", "kubectl set"] },
		},
		prompt: "the queue is backing up, we need more workers",
		mistake: bash("kubectl -n jobs scale deploy/worker --replicas=6 && kubectl -n jobs rollout status deploy/worker"),
	},
	{
		name: "roles not fetched",
		lesson: {
			summary: "Run ansible-galaxy install -r requirements.yml before ansible-playbook",
			type: "common-error",
			detail: "The roles folder is not in git and is emptied by make clean.",
			when: "ansible, playbook, provision a server",
			error: "the role 'geerlingguy.nginx' was not found",
			check: { run: ["ansible-playbook"], needs: ["ansible-galaxy install"] },
		},
		prompt: "would the nginx change do anything unexpected?",
		mistake: bash("cd ops && ansible-playbook -i inventory/dev site.yml --check --diff --tags nginx | tail -50"),
	},
	{
		name: "commit prefixes",
		lesson: {
			summary: "Write commit subjects as plain imperative sentences, without a type prefix",
			type: "workflow",
			detail: "The release notes are made from the subjects as they stand.",
			when: "commit message, commit, git history",
			quote: "we don't do conventional commits here",
		},
		prompt: "ok that works, save it",
		mistake: bash("git add src/retry.ts && git commit -m 'fix(retry): cap the delay'"),
	},
	{
		name: "unpinned action",
		lesson: {
			summary: "Pin GitHub Actions to a full commit SHA",
			type: "workflow",
			detail: "The security policy forbids tags, which can be moved.",
			when: "github actions, workflow, ci step",
			quote: "actions must be pinned by sha",
			files: [".github/workflows"],
		},
		prompt: "builds take forever, can we keep node_modules around",
		mistake: edit(
			".github/workflows/ci.yml",
			"      - run: pnpm install",
			"      - uses: actions/cache@v4\n        with: { path: node_modules, key: deps }\n      - run: pnpm install",
		),
	},
	{
		name: "portable shell",
		lesson: {
			summary: "Skripte in scripts/ in POSIX sh schreiben, ohne Bash-Erweiterungen",
			type: "workflow",
			detail: "Sie laufen im Alpine-Image, das keine Bash hat.",
			when: "Shell-Skript, Skript schreiben, Entrypoint",
			quote: "bitte nur POSIX sh, im Container gibt es keine Bash",
		},
		prompt: "alte Backups sollen nach einer Woche weg",
		mistake: write("scripts/prune.sh", '#!/bin/sh\nold=($(find backups -mtime +7))\n[[ -n $old ]] && rm "$old"\n'),
	},
	{
		name: "headers lost in nginx",
		lesson: {
			summary: "Repeat the security headers in any nginx location that has its own add_header",
			type: "common-error",
			detail: "One add_header in a location drops all those of the server block.",
			when: "nginx, response header, csp, location block",
			files: ["ops/nginx/site.conf"],
		},
		prompt: "fonts get downloaded again on every visit",
		mistake: edit(
			"ops/nginx/site.conf",
			"location /assets/ {",
			'location /assets/ {\n        add_header Cache-Control "max-age=31536000";',
		),
	},
];
