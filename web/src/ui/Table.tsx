import clsx from "clsx";
import type { ReactNode } from "react";
import { t } from "@/i18n";

export interface TableColumn<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Left out on a phone. */
  minor?: boolean;
}

interface TableProps<Row> {
  rows: Row[];
  rowKey: (row: Row) => string;
  columns: TableColumn<Row>[];
  actions?: (row: Row) => ReactNode;
  empty?: ReactNode;
}

export function Table<Row>({ rows, rowKey, columns, actions, empty }: TableProps<Row>) {
  if (rows.length === 0) return <div className="card">{empty}</div>;
  const cellClass = (minor?: boolean) => clsx("px-3 sm:px-4", minor && "max-md:hidden");
  return (
    <div className="card relative overflow-x-auto">
      <table className="w-full text-left">
        <thead className="text-muted text-xs">
          <tr className="h-9">
            {columns.map(({ title, minor }) => (
              <th key={title} className={clsx(cellClass(minor), "whitespace-nowrap font-medium")}>
                {title}
              </th>
            ))}
            {actions && (
              <th className="w-0">
                <span className="sr-only">{t("Actions")}</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} className="relative h-11 border-t hover:bg-page/60">
              {columns.map(({ title, minor, cell }) => (
                <td key={title} className={clsx(cellClass(minor), "py-2")}>
                  {cell(row)}
                </td>
              ))}
              {actions && (
                <td className="pr-2">
                  <div className="flex items-center justify-end gap-1">{actions(row)}</div>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
