CARGO ?= cargo
ASSIGNMENT ?= kings-gambit
# The profile that the tests use too, so that either command reuses the other's build.
REFEREE = $(CARGO) run --quiet --locked --
DRIVER = src/bin/referee/languages/cpp/runtime
PYTHON = src/bin/referee/languages/python/runtime
SCRIPTS = src/bin/referee/report/pages src/bin/referee/serve/page tests/browser
JAVA = src/bin/referee/languages/java/runtime
STATIC = x86_64-unknown-linux-gnu
PRELOADED = src/bin/referee/building/*.c
CHECKER = $(DRIVER)/*.c $(PRELOADED)

# Paths reach the shell as variables, so no character in them needs quoting; only ~ is expanded.
export ASSIGNMENT
export GRADED = $(if $(filter ~/%,$(firstword $(GIVEN))),$(HOME)/$(subst ^~/,,^$(GIVEN)),$(GIVEN))
GIVEN = $(or $(value SUBMISSION),$(value CLASS))
unexport SUBMISSION CLASS

.PHONY: test exhaustive matrix accuracy bench build release static wheel review lint install clean

ifneq ($(value SUBMISSION),)
test: build
	@$(REFEREE) check --assignment "$$ASSIGNMENT" -- "$$GRADED"
else ifneq ($(value CLASS),)
test: build
	@$(REFEREE) grade --assignment "$$ASSIGNMENT" -- "$$GRADED"
else
test:
	$(CARGO) test --locked
endif

exhaustive: node_modules
	REFEREE_TEST_EVERYTHING=1 $(CARGO) test --locked --test referee -- --ignored --skip accuracy_ --skip matrix_ --skip public_data --nocapture

matrix:
	REFEREE_TEST_EVERYTHING=1 $(CARGO) test --locked --test referee -- --ignored matrix_ --nocapture

accuracy:
	$(CARGO) test --locked --test referee -- --ignored accuracy_ exhaustive_blame_ --nocapture
	$(REFEREE) verify kings-gambit

build:
	@$(CARGO) build --locked

release:
	@$(CARGO) build --locked --release

.venv/peers/bin/check50:
	python3 -m venv .venv/peers
	.venv/peers/bin/pip install --quiet pytest check50

bench: .venv/peers/bin/check50
	$(CARGO) bench --locked --profile dev --bench speed -- $(PARTS)

static:
	RUSTFLAGS='-C target-feature=+crt-static' $(CARGO) build --locked --release --target $(STATIC)
	@echo 'Pass this to `referee gradescope pack`: --binary target/$(STATIC)/release/referee'

wheel: .venv/wheel/bin/maturin
	$< build --locked $(or $(WHEEL_FLAGS),--release)

.venv/wheel/bin/maturin:
	python3 -m venv .venv/wheel
	.venv/wheel/bin/pip install --quiet 'maturin>=1.8,<2'

review:
	$(CARGO) insta --version >/dev/null 2>&1 || $(CARGO) install --locked cargo-insta
	$(CARGO) insta test --review

node_modules: package.json
	npm install --silent --no-package-lock
	touch node_modules

lint: node_modules
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(CARGO) clippy --locked --no-default-features -- -D warnings
	clang-format --dry-run --Werror $(DRIVER)/* $(PRELOADED) tests/support/*.cpp $(JAVA)/*.java
	javac -Xlint:all -Werror -d target/java-lint $(JAVA)/*.java
	clang-tidy --quiet $(DRIVER)/*.cpp -- -std=c++17 -Wall -Wextra
	clang-tidy --quiet $(CHECKER) -- -Wall -Wextra
	clang-tidy --quiet $(CHECKER) -- -Wall -Wextra -DREFEREE_SANITIZED
	shellcheck .ci/* src/bin/referee/gradescope/setup.sh src/bin/referee/gradescope/run_autograder
	check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
	ruff format --check $(PYTHON)
	ruff check $(PYTHON)
	mypy --strict $(PYTHON)
	npx prettier --check --log-level warn $(SCRIPTS:=/*.js)
	npx eslint $(SCRIPTS)
	npx tsc

install:
	$(CARGO) install --locked --path .

clean:
	$(CARGO) clean
