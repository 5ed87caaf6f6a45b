import { expect, test } from "vitest";
import { operationName, routeLabel } from "./names.ts";

const fromId = (id: string) => operationName(id, "GET", "/customers/{id}");

test.each([
  ["list Straße 1", "listStrasse1"],
  ["list STRAßE", "listStrasse"],
  ["list STRAẞE", "listStrasse"],
  ["Größe ändern", "grosseAndern"],
  ["Größe ändern".normalize("NFD"), "grosseAndern"],
  ["créer œuvre", "creerOeuvre"],
  ["list Ærø Łódź", "listAeroLodz"],
  ["list İşlem kayıtları", "listIslemKayitlari"],
  ["get Þjóð", "getThjod"],
  ["list Đơn hàng", "listDonHang"],
  ["ｇｅｔ ｕｓｅｒ", "getUser"],
  ["get_user", "get_user"],
  ["Get a user's PDF – v2", "getAUserSPdfV2"],
  ["2026", "_2026"],
])("%s is named %s", (id, name) => expect(fromId(id)).toBe(name));

test("an id without a Latin letter gives way to the method and path", () => {
  expect(["获取客户", "Счета 2026", ""].map(fromId)).toEqual(Array(3).fill("getCustomersById"));
});

test("names that differ only in another script stay apart, however long they are", () => {
  const long = "a".repeat(200);
  const names = [
    ...["get 客户", "get 订单", `${long} счета`, `${long} заказы`].map(fromId),
    ...["/客户", "/订单"].map((path) => operationName("", "GET", path)),
  ];
  expect(new Set(names).size).toBe(6);
  for (const name of names) expect(name).toMatch(/^[a-z]{3,113}_[\da-f]{6}$/);
});

test("the label in a stored route keeps its spelling", () => {
  expect(routeLabel("Straße lesen", "GET", "/a")).toBe("straELesen");
  expect(routeLabel("客户", "GET", "/客户")).toBe("get");
});
