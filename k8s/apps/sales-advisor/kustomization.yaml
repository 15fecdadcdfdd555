components: [../../components/app]
configMapGenerator: [{ name: app, literals: [APP=sales-advisor] }]
