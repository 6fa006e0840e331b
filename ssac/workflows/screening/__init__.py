"""What a labelling job keeps from round to round: which rows are copies, and the order of the decisions."""
