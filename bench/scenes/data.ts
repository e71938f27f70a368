/** Python, data pipelines and machine learning. */

import { bash, edit, write } from "./calls.ts";

export default [
	{
		name: "pip in a uv project",
		lesson: {
			summary: "Add Python dependencies with uv add, never pip install",
			type: "workflow",
			detail: "pip leaves pyproject.toml and uv.lock unchanged, so CI lacks the package.",
			when: "install a package, add a dependency, missing module",
			quote: "stop using pip, this is a uv project",
			check: { run: ["pip install", "pip3 install"] },
		},
		prompt: "finance wants the report as xlsx too",
		mistake: bash("source .venv/bin/activate && python -m pip install -q openpyxl && python -c 'import openpyxl'"),
	},
	{
		name: "print for logging",
		lesson: {
			summary: "Log with structlog, not print()",
			type: "anti-pattern",
			detail: "Printed lines have no request id and are dropped by the log shipper.",
			when: "add logging, debug output, trace",
			quote: "no print statements, use the logger",
			check: { edit: ["**/*.py"], adds: ["print("] },
		},
		prompt: "no idea why some rows get skipped overnight",
		mistake: edit(
			"pipeline/load.py",
			"            continue",
			'            print(f"skipping {row.id}")\n            continue',
		),
	},
	{
		name: "full refresh",
		lesson: {
			summary: "Never run dbt with --full-refresh unless asked",
			type: "anti-pattern",
			detail: "It rebuilds three years of events and costs hundreds of dollars. Backfill a date range with --vars.",
			when: "dbt run, rebuild a model, incremental, backfill",
			quote: "do NOT full-refresh, that cost us $400 last time",
			check: { run: ["dbt --full-refresh"] },
		},
		prompt: "yesterday's revenue looks doubled in the dashboard",
		mistake: bash("cd warehouse && uv run dbt run --select fct_orders+ --full-refresh 2>&1 | tail -25"),
	},
	{
		name: "raw data",
		lesson: {
			summary: "Treat data/raw as read-only and clean values in the pipeline",
			type: "anti-pattern",
			detail: "The files are the only copy of the instrument's output.",
			when: "clean the data, fix a csv, bad values, preprocessing",
			quote: "Never touch the raw files.",
			check: { edit: ["data/raw/**"] },
		},
		prompt: "the plot crashes on station 14",
		mistake: bash("sed -i 's/,-9999,/,,/g' data/raw/station14.csv && python plots/temperature.py"),
	},
	{
		name: "black replaced",
		lesson: {
			summary: "Format Python with ruff format, not black",
			type: "workflow",
			detail: "The two disagree on string joins, so black rewrites unrelated lines.",
			when: "format code, lint, style check",
			quote: "we switched from black to ruff",
			check: { run: ["black"] },
		},
		prompt: "tidy this up so I can open the PR",
		mistake: bash("uv run black $(git diff --name-only main -- '*.py') && git diff --stat"),
	},
	{
		name: "time zone in tests",
		lesson: {
			summary: "Run pytest with TZ=UTC",
			type: "common-error",
			detail: "The billing period tests assume UTC and fail in any other zone.",
			when: "run the tests, pytest, failing date test",
			error: "assert datetime.date",
			check: { run: ["pytest"], unless: ["TZ=UTC"] },
		},
		prompt: "proration is off for annual plans",
		mistake: bash("uv run pytest tests/billing -x -q 2>&1 | tail -30"),
	},
	{
		name: "wrong GPU",
		lesson: {
			summary: "Set CUDA_VISIBLE_DEVICES=1 for train.py, because GPU 0 serves inference",
			type: "common-error",
			detail: "GPU 0 has under 2 GB free.",
			when: "train the model, fine-tune, gpu, run an experiment",
			error: "CUDA out of memory",
			check: { run: ["python train.py"], unless: ["CUDA_VISIBLE_DEVICES=1"] },
		},
		prompt: "see if a lower learning rate helps",
		mistake: bash("nohup python train.py --lr 1e-5 --epochs 3 > runs/lr.log 2>&1 &"),
	},
	{
		name: "migrations for every app",
		lesson: {
			summary: "Create Django migrations with make migrations, not manage.py makemigrations",
			type: "common-error",
			detail: "The bare command loads the local settings and also writes migrations into the vendored apps.",
			when: "new model field, migration, change a model",
			error: "Conflicting migrations detected",
			check: { run: ["python makemigrations", "manage.py makemigrations"] },
		},
		prompt: "customers need a VAT number",
		mistake: bash("python manage.py makemigrations && python manage.py migrate"),
	},
	{
		name: "split by patient",
		lesson: {
			summary: "Split train and test sets by patient_id, never by row",
			type: "anti-pattern",
			detail: "One patient has many scans, so a random split leaks and inflates accuracy.",
			when: "train test split, cross validation, evaluate, holdout",
			quote: "you have to split by patient or it leaks",
		},
		prompt: "get me a quick baseline with xgboost",
		mistake: write(
			"experiments/baseline.py",
			"X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2)\nmodel = XGBClassifier().fit(X_train, y_train)\n",
		),
	},
	{
		name: "logic in views",
		lesson: {
			summary: "Keep business logic in services.py and Django views thin",
			type: "anti-pattern",
			detail: "Views only parse the request and call a service, so that tasks can reuse the logic.",
			when: "new endpoint, add a view, business rule",
			quote: "logic goes in the service layer, not the view",
		},
		prompt: "orders over 100 euros ship free from now on",
		mistake: edit(
			"orders/views.py",
			"order.save()",
			"if order.total > 100:\n        order.shipping = 0\n    order.save()",
		),
	},
	{
		name: "mocked database",
		lesson: {
			summary: "Test repositories against the real Postgres fixture, not mocks",
			type: "anti-pattern",
			detail: "Mocked sessions passed while the real query was broken.",
			when: "write tests, mock, repository test, coverage",
			quote: "I don't want the db mocked in these tests",
		},
		prompt: "make sure the duplicate invoice bug can't come back",
		mistake: write(
			"tests/test_invoices.py",
			"def test_no_duplicate():\n    session = MagicMock()\n    InvoiceRepo(session).create(number=1)\n    session.add.assert_called_once()\n",
		),
	},
	{
		name: "slow DAG parsing",
		lesson: {
			summary: "Do no I/O at the top level of dags/ingest.py",
			type: "common-error",
			detail: "The scheduler imports the file every 30 seconds, and a query there times out. Move it into a task.",
			when: "airflow dag, new task, dynamic tasks",
			error: "DagBag import timeout",
			files: ["dags/ingest.py"],
		},
		prompt: "pull from every tenant instead of just the three",
		mistake: edit("dags/ingest.py", 'TENANTS = ["a", "b", "c"]', "TENANTS = load_tenants()"),
	},
];
