# One image for the orchestrator and this project's apps: `docker run IMAGE serve APP`.
FROM node:24.19.0-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
COPY vendor vendor
RUN npm ci --ignore-scripts
COPY . .
# The optional dependencies are embedded PostgreSQL and what only Rookery's samples need.
RUN npm run build \
  && npm prune --omit=dev --omit=optional --ignore-scripts \
  && node node_modules/rookery/scripts/prune.js \
  && mkdir -p workflows

FROM node:24.19.0-trixie-slim
WORKDIR /app
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8000 PATH=/app/node_modules/.bin:$PATH
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/workflows workflows
USER 1000:1000
EXPOSE 8000 8001 8002
ENTRYPOINT ["rookery"]
CMD ["serve", "sample-name"]
