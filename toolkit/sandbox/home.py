"""Well-known entries of the home folder. The guard's hook reads this, so it imports nothing."""

CREDENTIALS = (
    *(".ssh", ".aws", ".kube", ".docker", ".azure", ".gnupg", ".oci", ".netrc", ".npmrc"),
    *(".pypirc", ".pgpass", ".my.cnf", ".s3cfg", ".boto", ".git-credentials", ".vault-token"),
    *(".password-store", ".databrickscfg", ".terraformrc", ".fly", ".wrangler", ".config/gh"),
    *(".config/hub", ".config/glab-cli", ".config/gcloud", ".config/doctl", ".config/op"),
    *(".config/rclone", ".config/sops", ".config/netlify", ".config/stripe"),
    *(".config/git/credentials", ".config/containers/auth.json", ".cargo/credentials"),
    *(".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json"),
    *(".m2/settings.xml", ".gradle/gradle.properties", ".composer/auth.json"),
    *(".config/composer/auth.json", ".config/pypoetry/auth.toml", ".local/share/uv/credentials"),
    *(".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".claude/.credentials.json"),
    *(".codex/auth.json", ".local/share/keyrings", "Library/Keychains"),
)
# Installs need these for the address of a mirror, so they count as secret only with a login.
REGISTRY_SETTINGS = (
    *(".npmrc", ".yarnrc.yml", ".config/pnpm/rc", ".bunfig.toml", ".pip/pip.conf"),
    *(".config/pip/pip.conf", ".config/uv/uv.toml", ".m2/settings.xml"),
    *(".gradle/gradle.properties", ".bundle/config"),
)
# What a package manager logs in with.
REGISTRY_LOGINS = (
    *REGISTRY_SETTINGS,
    *(".netrc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"),
    *(".composer/auth.json", ".config/composer/auth.json", ".config/pypoetry/auth.toml"),
    ".local/share/uv/credentials",
)
# The agents' own settings, which may hold keys too.
AGENT_SETTINGS = (".claude.json", ".claude/settings.json", ".codex/config.toml")

CACHES = (
    *(".cache/pip", ".cache/uv", ".cache/pypoetry", ".cache/yarn", ".cache/pnpm"),
    *(".cache/go-build", ".npm", ".yarn", ".pnpm-store", ".local/share/pnpm", ".local/state/pnpm"),
    *("Library/pnpm", ".bun/install", ".node-gyp", ".local/share/uv", ".local/share/virtualenvs"),
    *(".cargo/registry", ".cargo/git", "go/pkg", ".m2/repository", ".gradle/caches"),
    *(".gradle/wrapper", ".ivy2", ".sbt", ".nuget", ".bundle/cache", ".composer/cache"),
    *(".pub-cache", ".hex", ".conda/pkgs"),
)
# These lie among the caches, but what is written there is later run outside any sandbox.
NOT_CACHES = (
    *(".cargo/bin", ".cargo/config", ".cargo/config.toml", ".cargo/env", ".gradle/init.d"),
    *(".gradle/init.gradle", ".local/share/uv/tools", ".local/share/pnpm/global"),
    *("Library/pnpm/global", ".bun/install/global", ".yarn/bin", ".pub-cache/bin"),
)
# What git, a shell or an agent takes commands from when it starts.
START_UP = (
    *(".gitconfig", ".config/git", ".claude", ".codex", ".profile", ".bashrc", ".bash_profile"),
    *(".zshenv", ".zprofile", ".zshrc", ".config/fish", ".config/systemd", "Library/LaunchAgents"),
)
