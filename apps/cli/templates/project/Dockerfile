FROM node:24.19.0-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
COPY vendor vendor
RUN npm ci --ignore-scripts
COPY . .
# Embedded PostgreSQL is an optional dependency, and has no place in production.
RUN npm run build && npm prune --omit=dev --omit=optional --ignore-scripts

FROM node:24.19.0-trixie-slim
WORKDIR /app
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8000
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
USER 1000:1000
EXPOSE 8000 8001 8002
CMD ["node", "dist/main.js"]
