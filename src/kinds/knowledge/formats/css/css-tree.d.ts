// The package's main entry loads data files at run time, which a bundle lacks. This build of it holds its data.
declare module "css-tree/dist/csstree.esm" {
  export { fork, parse } from "css-tree";
}
