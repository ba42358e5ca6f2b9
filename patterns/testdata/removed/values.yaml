port: 80
adminPort: admin
cpu: 80
