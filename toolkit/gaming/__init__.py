"""Signs that a change to the product is aimed at the tests. They are facts for a judge to weigh."""
