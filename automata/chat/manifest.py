"""The manifest of a project's Slack app.

Where two apps have the same slash command, Slack gives it to the newer, so each gets its own.
"""

import hashlib
import os
import re
import socket
from pathlib import Path

FOLDER_CHARS = 17  # A command may have 32 characters.
MANIFEST = """\
display_information:
  name: {name}
features:
  bot_user:
    display_name: {name}
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /{name}
      description: See and steer the work
      usage_hint: status | add | pause | resume | cancel | budget
oauth_config:
  scopes:
    bot: [chat:write, commands, im:history, im:write, channels:history, groups:history]
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events: [message.im, message.channels, message.groups]
"""


def app_name(root: Path) -> str:
    """Such as automata-shop-3f2a. The suffix tells apart folders of the same name."""
    folder = "-".join(re.findall(r"[a-z0-9]+", root.name.lower()))[:FOLDER_CHARS].rstrip("-")
    place = hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{root}")).hexdigest()[:4]
    return "-".join(filter(None, ("automata", folder, place)))


def manifest(root: Path) -> str:
    return MANIFEST.format(name=app_name(root))
