types: [OP]
