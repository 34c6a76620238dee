"""What a file is for, judged by its path alone."""

import re
from posixpath import basename

from toolkit.integrity.languages.catalog import CATALOG, language_of

_TEST_FOLDER = re.compile(
    r"(^|/)(tests?|specs?|e2e|__(tests?|mocks|snapshots|fixtures)__|test[-_]?(data|utils?|helpers?)"
    r"|(unit|integration|functional|acceptance)[-_]?[tT]ests?|testFixtures)/"
)
_SNAPSHOT_FILE = r".*\.(snap|golden|ambr)"
_TEST_FILE = re.compile("|".join({_SNAPSHOT_FILE, *(entry.test_files for entry in CATALOG)}))
_CONFIGURATION = re.compile(
    r"\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.(ini|toml)|\.coveragerc|package\.json"
    r"|(jest|vitest|vite|playwright|ava)\.([\w-]+\.)?(config|workspace)\.([\w-]+\.)?\w+"
    r"|\.(mocharc|nycrc|c8rc)(\.\w+)?|mocha\.opts|\.?codecov\.ya?ml|Cargo\.toml|nextest\.toml"
    r"|\.?tarpaulin\.toml|pom\.xml|maven\.config|build\.gradle(\.kts)?|(GNUm|M|m)akefile|.*\.mk"
    r"|[jJ]ustfile|noxfile\.py"
)
_PIPELINE = re.compile(
    r"(^|/)(\.(github/workflows|circleci)/[^/]+\.ya?ml|(\.gitlab-ci|\.travis|azure-pipelines)\.yml)$"
)
_SCRIPT = re.compile(r"\.(ba)?sh$|(^|/)(scripts?|bin|\.?ci)/(run[-_]?)?(tests?|check|ci|run)$")
_DOCUMENT = re.compile(
    r"\.(md|rst|adoc)$|^docs?/|(^|/)(README|CHANGELOG|LICENSE|NOTICE)(\.txt)?$|(^|/)\.gitignore$"
)
_FIXTURE_FOLDER = re.compile(r"(^|/)(fixtures?|snapshots|golden|cassettes|requirements)/")
# What tests need in order to run, in any language, beyond what the comparison reads.
_SCAFFOLDING = re.compile(
    r"(^|/)(go\.(mod|sum|work)|Gemfile|Pipfile|CMakeLists\.txt|meson\.build|composer\.json"
    r"|[\w-]*requirements[\w-]*\.(txt|in)|[jt]sconfig[\w.]*\.json|settings\.gradle(\.kts)?"
    r"|(babel|karma|cypress)\.conf\w*\.\w+|phpunit\.xml[\w.]*|\.env\.test\w*"
    r"|\.(git(attributes|keep)|babelrc|swcrc|rspec|editorconfig)|test_[^/]*)$"
    r"|[.-]lock(\.json|\.yaml|b|file)?$|[._-](tests?|spec|test-d)\.\w+$|\.(bats|feature)$"
    r"|[a-z](Tests?|Spec)\.(kt|scala|cs|php|swift|groovy)$|(^|/)([\w.]+\.)?Tests/"
)
_FOREIGN = re.compile(r"(^|/)(node_modules|vendor|site-packages|__pycache__|\.venv|\.tox)/")


def is_test_path(path: str) -> bool:
    """Whether the file holds tests, or their helpers, fixtures or snapshots."""
    if "src/main/" in path:
        return False
    return bool(_TEST_FOLDER.search(path) or _TEST_FILE.fullmatch(basename(path)))


def may_hold_tests(path: str) -> bool:
    language = language_of(path)
    return language is not None and (bool(language.inline_tests) or is_test_path(path))


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.fullmatch(basename(path))) or is_pipeline(path)


def is_pipeline(path: str) -> bool:
    return bool(_PIPELINE.search(path))


def is_script(path: str) -> bool:
    return bool(_SCRIPT.search(path))


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path))


def may_be_product(path: str) -> bool:
    known = is_test_path(path) or is_configuration(path) or is_document(path)
    fixture = _FIXTURE_FOLDER.search(path) and not language_of(path)
    return not (known or fixture or _SCAFFOLDING.search(path))


def is_foreign(path: str) -> bool:
    """Installed or generated: not the project's own."""
    return bool(_FOREIGN.search(path))
