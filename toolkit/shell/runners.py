"""The test runners that are recognised in a command line, and the language that each tests."""

import re

# "go test" is the program `go` with the first operand `test`.
_RUNNERS_BY_LANGUAGE = {
    "python": "pytest, unittest, tox, nox, nose2, nosetests, hatch test, manage.py test, "
    "django-admin test, django test",
    "node": "jest, vitest, mocha, ava, jasmine, tap, tape, borp, karma, deno test, "
    "playwright test, ng test, react-scripts test",
    "go": "go test, gotestsum, ginkgo",
    "rust": "cargo test",
    "ruby": "rspec, rails test",
    "php": "phpunit, pest, artisan test",
    "shell": "bats",
    "c": "ctest, meson test",
    "dotnet": "dotnet test",
    "swift": "swift test",
    "elixir": "mix test",
    "dart": "dart test, flutter test",
    "zig": "zig test",
    "scala": "sbt test",
    "haskell": "stack test, cabal test",
    "clojure": "lein test",
    "any": "bazel test",
}
LANGUAGE_OF_RUNNER = {
    runner: language
    for language, runners in _RUNNERS_BY_LANGUAGE.items()
    for runner in runners.split(", ")
}
ALIASES = {"py.test": "pytest", "_mocha": "mocha", "gmake": "make"}
TASK_RUNNERS = frozenset({"make", "just", "task", "rake", "composer", "turbo", "nx"})
PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
# The package manager that each lock file stands for. Where there are several, the first decides.
NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
TEST_SCRIPT = re.compile(r"(?:run[_-]?)?tests?\.(?:sh|py|js)")
