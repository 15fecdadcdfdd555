# One image for every app: `docker run rookery serve echo`.
FROM node:24.19.0-trixie-slim AS base
WORKDIR /app

FROM base AS build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# The package's own list of files says what ships. The agents that exist for tests do not.
RUN npm run build \
  && npm pack --ignore-scripts --silent \
  && tar -xzf rookery-*.tgz \
  && rm -r package/dist/apps/agents/probe package/dist/apps/agents/conformance \
  && mkdir package/bin \
  && ln -s ../dist/apps/cli/src/main.js package/bin/rookery

FROM base AS dependencies
COPY package.json package-lock.json .npmrc ./
# The optional ones are embedded PostgreSQL and what only the samples need, which this image takes from the build.
RUN npm ci --omit=dev --omit=optional --ignore-scripts
COPY --from=build /app/node_modules/decimal.js node_modules/decimal.js
COPY --from=build /app/node_modules/fastest-levenshtein node_modules/fastest-levenshtein

FROM base
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/package .
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8000 PATH=/app/bin:$PATH
USER 1000:1000
EXPOSE 8000 8001 8002
ENTRYPOINT ["rookery"]
CMD ["--help"]
