"""What a change to a column or a dataset would affect. `assessment.assess` is the way in."""
