"""What Automata does and says in a conversation. These are decisions: none touches Slack."""
