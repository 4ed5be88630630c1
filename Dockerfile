FROM node:22-alpine AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY scripts scripts
COPY src src
RUN node scripts/build.mjs

# The program is bundled, so it needs no node_modules. It writes no file, so the root can be read-only.
FROM node:22-alpine
WORKDIR /opt/heirloom
COPY package.json LICENSE ./
COPY --from=build /src/dist dist
USER 65532:65532
# Lists and events are mostly garbage, and by default V8 lets the heap reach several times what is live. Up to 64 MiB,
# memory is cheaper than collecting it. A young collection on several threads waits for each of them to get a core.
# The first list teaches V8 to allocate some objects as old, and each write would then leave its garbage there.
# Optimising the HTTP client's WebAssembly parser takes over 30 MiB, for headers that are a sliver of the work.
# With less inlining, a new process spends a fifth less CPU on its first writes, and a warm one about 2% more.
ENTRYPOINT ["node", "--max-semi-space-size=8", "--heap-growing-percent=15", "--initial-old-space-size=64", "--no-parallel-scavenge", "--no-allocation-site-pretenuring", "--liftoff-only", "--max-inlined-bytecode-size-cumulative=200", "/opt/heirloom/dist/heirloom.js"]
CMD ["--help"]
