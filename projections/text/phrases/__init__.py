"""The wording of every cause, as one table of templates for each family of causes."""
