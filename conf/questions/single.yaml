types: [SA]
