supervisor: automata actor supervisor
runner: automata actor runner
analyzer: automata actor analyzer
checker: automata actor checker
trigger: automata actor trigger
notifier: automata actor notifier
