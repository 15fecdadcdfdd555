components: [../../components/app]
configMapGenerator: [{ name: app, literals: [APP=trip] }]
