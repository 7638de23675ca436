types: []  # of MULTI: SA, MA, FB, OP, other
