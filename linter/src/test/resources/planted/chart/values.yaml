image: store:2.0.0
port: 7000
